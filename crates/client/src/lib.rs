//! Pays for, searches and verifies a Wuzzy service over HTTP.
