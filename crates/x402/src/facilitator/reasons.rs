//! What a facilitator's `invalidReason` or `errorReason` says about the money.
//!
//! The lists hold the reasons that Coinbase's reference and the official library give for an exact EIP-3009 payment,
//! without the prefixes in which those differ.

/// Longest first.
const PREFIXES: [&str; 3] = ["invalid_exact_evm_payload_", "invalid_exact_evm_", "invalid_"];

const PAYER: &[&str] = &[
    "authorization_from_address_kyt",
    "authorization_typed_data_message",
    "authorization_valid_after",
    "authorization_valid_before",
    "authorization_value",
    "authorization_value_mismatch",
    "authorization_value_too_low",
    "eip6492_factory_not_allowed",
    "failed_to_parse_signature",
    "insufficient_balance",
    "insufficient_funds",
    "kyt_risk_detected",
    "missing_signature",
    "non_canonical_signature",
    "recipient_mismatch",
    "self_send_not_allowed",
    "signature",
    "signature_address",
    "signature_format",
    "smart_wallet_deployment_failed",
    "undeployed_smart_wallet",
];

const SELLER: &[&str] = &[
    "amount",
    "amount_too_low",
    "asset_not_deployed_contract",
    "authorization_to_address_kyt",
    "bazaar_extension",
    "eip3009_not_supported",
    "extra_field",
    "failed_to_get_network_config",
    "missing_eip712_domain",
    "network",
    "network_mismatch",
    "payment_requirements",
    "request_blocked_by_location",
    "required_amount",
    "scheme",
    "token_name_mismatch",
    "token_version_mismatch",
    "unsupported_payload_type",
    "unsupported_scheme",
    "x402_version",
];

const FACILITATOR: &[&str] = &[
    "failed_to_check_deployment",
    "failed_to_check_nonce",
    "failed_to_get_balance",
    "failed_to_get_receipt",
    "failed_to_verify_signature",
    "node_failure",
    "settle_exact_evm_transaction_confirmation_timed_out",
    "settle_exact_node_failure",
    "settlement_pending",
    "unexpected_error",
    "unexpected_settle_error",
    "unexpected_verify_error",
    "unknown_error",
    "verification_failed",
];

/// Whose problem a failure is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The payment will not do. Nothing was sent to the chain.
    Payer,
    /// Our terms or our account will not do, so no payment would. Nothing was sent to the chain.
    Seller,
    /// The facilitator could not judge the payment, or lost sight of its transaction.
    Facilitator,
    /// Free text, or a transfer that fails. A transfer also fails when an earlier attempt has paid, and Coinbase
    /// reports that as `invalid_payload`.
    Unknown,
}

impl Cause {
    pub fn of(reason: &str) -> Self {
        let stem = PREFIXES.iter().find_map(|prefix| reason.strip_prefix(prefix)).unwrap_or(reason);
        let lists = [(PAYER, Self::Payer), (SELLER, Self::Seller), (FACILITATOR, Self::Facilitator)];
        lists.into_iter().find(|(list, _)| list.contains(&stem)).map_or(Self::Unknown, |(_, cause)| cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_that_can_follow_a_transfer_is_never_a_refusal() {
        for reason in [
            "duplicate_settlement",
            "invalid_exact_evm_failed_to_execute_transfer",
            "invalid_exact_evm_nonce_already_used",
            "invalid_exact_evm_payload",
            "invalid_exact_evm_transaction_failed",
            "invalid_exact_evm_transaction_simulation_failed",
            "invalid_exact_evm_transaction_state",
            "invalid_exact_evm_transfer_event_mismatch",
            "invalid_payload",
            "preflight_validation_failed",
            "settle_exact_failed_onchain",
            "Timed out",
        ] {
            assert_eq!(Cause::of(reason), Cause::Unknown, "{reason}");
        }
    }

    #[test]
    fn a_reason_is_known_under_any_prefix() {
        for (reason, cause) in [
            ("insufficient_funds", Cause::Payer),
            ("invalid_exact_evm_insufficient_funds", Cause::Payer),
            ("invalid_exact_evm_payload_authorization_from_address_kyt", Cause::Payer),
            ("invalid_exact_evm_payload_authorization_to_address_kyt", Cause::Seller),
            ("invalid_network", Cause::Seller),
            ("invalid_exact_evm_verification_failed", Cause::Facilitator),
        ] {
            assert_eq!(Cause::of(reason), cause, "{reason}");
        }
    }
}
