//! Typed reading of Wuzzy's settings, with errors that name the cure.
