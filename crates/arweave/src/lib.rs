//! Arweave addresses, gateways and signed data items.
