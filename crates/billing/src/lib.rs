//! The payment ledger, settlement and reconciliation.
