//! The EAS contract: what can be read from it, and the calls that write to it.

use ethers_core::{
    abi::{self, AbiDecode, Token, Tokenize},
    types::{Address, Bytes, H160, H256, U256},
    utils::{id, keccak256},
};

use crate::{Rpc, RpcError, Schema, rpc::TransactionReceipt};

/// Where Base and Base Sepolia have EAS.
pub const EAS_ADDRESS: Address = predeploy(0x21);

/// Multicall3, which Base and Base Sepolia both have.
const MULTICALL: Address =
    H160(*b"\xca\x11\xbd\xe0\x59\x77\xb3\x63\x11\x67\x02\x88\x62\xbe\x2a\x17\x39\x76\xca\x11");
const READS_PER_CALL: usize = 100;
const ATTESTED: &str = "Attested(address,address,bytes32,bytes32)";

/// The address of one of the contracts that every OP Stack chain starts with.
pub(crate) const fn predeploy(number: u8) -> Address {
    let mut address = [0; 20];
    (address[0], address[19]) = (0x42, number);
    H160(address)
}

/// A function call, ready to be estimated, signed or run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub to: Address,
    pub data: Vec<u8>,
}

impl Call {
    /// A call of the function with this Solidity signature.
    pub fn new(to: Address, signature: &str, arguments: &[Token]) -> Self {
        Self { to, data: [&id(signature)[..], &abi::encode(arguments)].concat() }
    }
}

/// An attestation as the contract holds it. Times are Unix seconds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attestation {
    pub schema: H256,
    pub attester: Address,
    pub time: u64,
    pub expires_at: Option<u64>,
    pub revoked_at: Option<u64>,
    pub data: Vec<u8>,
}

/// The contract's struct: UID, schema, time, expiry, revocation, reference, recipient, attester, revocable, data.
type Record = (H256, H256, u64, u64, u64, H256, Address, Address, bool, Bytes);

impl Attestation {
    fn from_record(
        ((uid, schema, time, expiry, revocation, _, _, attester, _, data),): (Record,),
    ) -> Option<Self> {
        let [expires_at, revoked_at] = [expiry, revocation].map(|time| Some(time).filter(|&time| time != 0));
        // An unknown UID gives a record of zeroes, not an error.
        (!uid.is_zero()).then(|| Self { schema, attester, time, expires_at, revoked_at, data: data.to_vec() })
    }
}

/// The contract at one address, seen through one node.
#[derive(Debug, Clone)]
pub struct Eas {
    pub rpc: Rpc,
    pub address: Address,
}

impl Eas {
    /// Names the contract. Nothing is asked of the node yet.
    pub fn new(rpc: Rpc, address: Address) -> Self {
        Self { rpc, address }
    }

    /// The attestation with this UID, if there is one.
    pub fn attestation(&self, uid: H256) -> Result<Option<Attestation>, RpcError> {
        self.read(&self.get_attestation(uid)).map(Attestation::from_record)
    }

    /// The attestation of each UID, read in one call for each hundred: public nodes limit requests tightly.
    pub fn attestations(&self, uids: &[H256]) -> Result<Vec<Option<Attestation>>, RpcError> {
        if let [uid] = uids {
            return Ok(vec![self.attestation(*uid)?]);
        }
        let mut found = Vec::with_capacity(uids.len());
        for uids in uids.chunks(READS_PER_CALL) {
            let reads = uids.iter().map(|&uid| (self.address, Bytes::from(self.get_attestation(uid).data)));
            let arguments = (true, reads.collect::<Vec<_>>()).into_tokens();
            let call = Call::new(MULTICALL, "tryAggregate(bool,(address,bytes)[])", &arguments);
            let outputs: Vec<(bool, Bytes)> = self.read(&call)?;
            for position in 0..uids.len() {
                let output = outputs.get(position).map_or(&[][..], |(_, output)| output);
                found.push(Attestation::from_record(self.decode(self.address, output)?));
            }
        }
        Ok(found)
    }

    /// Whether the contract's registry holds the schema.
    pub fn is_registered(&self, schema: Schema) -> Result<bool, RpcError> {
        let call = Call::new(self.registry()?, "getSchema(bytes32)", &schema.uid().into_tokens());
        let ((uid, ..),): ((H256, Address, bool, String),) = self.read(&call)?;
        Ok(uid == schema.uid())
    }

    /// The call that registers a schema.
    pub fn register(&self, schema: Schema) -> Result<Call, RpcError> {
        let arguments = (schema.to_string(), Address::zero(), true).into_tokens();
        Ok(Call::new(self.registry()?, "register(string,address,bool)", &arguments))
    }

    /// The call that attests each item of data: revocable, with no recipient, expiry or reference.
    pub fn attest(&self, schema: Schema, items: impl IntoIterator<Item = Vec<u8>>) -> Call {
        let request = |data| (Address::zero(), 0u64, true, H256::zero(), Bytes::from(data), U256::zero());
        let requests: Vec<_> = items.into_iter().map(request).collect();
        let signature = "multiAttest((bytes32,(address,uint64,bool,bytes32,bytes,uint256)[])[])";
        Call::new(self.address, signature, &[abi::Tokenizable::into_token(vec![(schema.uid(), requests)])])
    }

    /// The call that revokes an attestation. Only its attester may send it.
    pub fn revoke(&self, schema: Schema, uid: H256) -> Call {
        let request = abi::Tokenizable::into_token((schema.uid(), (uid, U256::zero())));
        Call::new(self.address, "revoke((bytes32,(bytes32,uint256)))", &[request])
    }

    /// The UIDs that a mined transaction gave to an attester's requests, in their order.
    pub fn uids(&self, receipt: &TransactionReceipt, attester: Address, schema: Schema) -> Vec<H256> {
        let topics = [keccak256(ATTESTED).into(), H256::zero(), attester.into(), schema.uid()];
        let ours = receipt.logs.iter().filter(|log| log.address == self.address && log.topics == topics);
        ours.filter_map(|log| <[u8; 32]>::try_from(&log.data[..]).ok().map(H256)).collect()
    }

    fn registry(&self) -> Result<Address, RpcError> {
        self.read(&Call::new(self.address, "getSchemaRegistry()", &[]))
    }

    fn get_attestation(&self, uid: H256) -> Call {
        Call::new(self.address, "getAttestation(bytes32)", &uid.into_tokens())
    }

    fn read<T: AbiDecode>(&self, call: &Call) -> Result<T, RpcError> {
        self.decode(call.to, &self.rpc.call(call.to, &call.data)?)
    }

    fn decode<T: AbiDecode>(&self, contract: Address, output: &[u8]) -> Result<T, RpcError> {
        let missing = |_| {
            self.rpc
                .malformed("eth_call", format!("no contract answers at {contract:#x}; is EAS_ADDRESS right?"))
        };
        T::decode(output).map_err(missing)
    }
}
