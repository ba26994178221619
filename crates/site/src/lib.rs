//! The public and admin pages, as static files.
