//! Progress bars, safe text and exit codes for Wuzzy's programs.
