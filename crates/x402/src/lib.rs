//! x402 wire types, prices, signing and the facilitator client.
