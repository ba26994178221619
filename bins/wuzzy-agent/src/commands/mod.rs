mod checkout;
pub mod commission;
pub mod coverage;
pub mod indexes;
pub mod prove;
pub mod read;
pub mod search;
pub mod verify;
pub mod wallet;
