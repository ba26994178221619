//! Makes a broken connection an error.
//!
//! ureq takes a reset for the end of a body that has no stated length, so half a page would be hashed.

use std::io;

use ureq::Error;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};

#[derive(Debug)]
pub(crate) struct StrictConnector;

#[derive(Debug)]
pub(crate) struct Strict<T>(T);

impl<T: Transport> Connector<T> for StrictConnector {
    type Out = Strict<T>;

    fn connect(&self, _: &ConnectionDetails, inner: Option<T>) -> Result<Option<Strict<T>>, Error> {
        Ok(inner.map(Strict))
    }
}

impl<T: Transport> Transport for Strict<T> {
    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        use io::ErrorKind::{ConnectionAborted, ConnectionReset};
        self.0.await_input(timeout).map_err(|error| match error {
            Error::Io(cause) if matches!(cause.kind(), ConnectionReset | ConnectionAborted) => {
                Error::Io(io::Error::other(cause.kind().to_string()))
            }
            other => other,
        })
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.0.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.0.transmit_output(amount, timeout)
    }

    fn is_open(&mut self) -> bool {
        self.0.is_open()
    }

    fn is_tls(&self) -> bool {
        self.0.is_tls()
    }
}
