//! What Wuzzy puts onchain, and whether a receipt holds.
