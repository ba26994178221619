//! `wuzzy-cli` as an operator meets it. What it does with pages is in `contracts/`.

mod built_in_database;
