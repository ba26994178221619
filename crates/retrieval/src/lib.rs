//! Finds the documents that answer a query: BM25 in SQL, vectors and their fusion.
