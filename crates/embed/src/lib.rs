//! Turns text into vectors, with a local model or an OpenAI-shaped service.
