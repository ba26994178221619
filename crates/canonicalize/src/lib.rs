//! Reduces a web page to the canonical markdown and hashes that Wuzzy attests.
