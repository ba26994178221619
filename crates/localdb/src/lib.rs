//! Installs and supervises Postgres with pgvector for users who have none.
