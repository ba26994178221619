// SPDX-License-Identifier: Apache-2.0
// Test contracts for the loopback chain. Never deploy them anywhere else: anyone can mint.
pragma solidity ^0.8.24;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";
import {SignatureChecker} from "@openzeppelin/contracts/utils/cryptography/SignatureChecker.sol";

/// The EIP-3009 transfer of Base Sepolia's USDC, under the same EIP-712 domain.
/// The facilitator picks its error codes by matching words in the revert messages.
contract TestUsdc is ERC20("", ""), EIP712("USDC", "2") {
    bytes32 private constant TRANSFER = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    string public constant version = "2";
    mapping(address => mapping(bytes32 => bool)) public authorizationState;

    event AuthorizationUsed(address indexed authorizer, bytes32 indexed nonce);

    // Constants, because only the code is moved to the USDC address, not the storage.
    function name() public pure override returns (string memory) { return "USDC"; }
    function symbol() public pure override returns (string memory) { return "USDC"; }
    function decimals() public pure override returns (uint8) { return 6; }
    function DOMAIN_SEPARATOR() external view returns (bytes32) { return _domainSeparatorV4(); }

    function mint(address to, uint256 value) external { _mint(to, value); }

    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore,
        bytes32 nonce, uint8 v, bytes32 r, bytes32 s
    ) external {
        transferWithAuthorization(from, to, value, validAfter, validBefore, nonce, bytes.concat(r, s, bytes1(v)));
    }

    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore,
        bytes32 nonce, bytes memory signature
    ) public {
        require(validAfter < block.timestamp, "authorization not valid yet");
        require(validBefore > block.timestamp, "authorization expired");
        require(!authorizationState[from][nonce], "authorization already used");
        bytes32 digest = _hashTypedDataV4(keccak256(abi.encode(TRANSFER, from, to, value, validAfter, validBefore, nonce)));
        require(SignatureChecker.isValidSignatureNow(from, digest, signature), "invalid signature");
        require(balanceOf(from) >= value, "insufficient balance");
        authorizationState[from][nonce] = true;
        emit AuthorizationUsed(from, nonce);
        _transfer(from, to, value);
    }
}

/// The one Multicall3 function the facilitator uses to explain a failed simulation.
contract TestMulticall {
    struct Call { address target; bytes data; }
    struct Outcome { bool ok; bytes data; }

    function tryAggregate(bool strict, Call[] calldata calls) external payable returns (Outcome[] memory out) {
        out = new Outcome[](calls.length);
        for (uint256 i; i < calls.length; i++) {
            (out[i].ok, out[i].data) = calls[i].target.call(calls[i].data);
            require(out[i].ok || !strict, "call failed");
        }
    }
}

/// An ERC-1271 wallet: its payments do not ecrecover to its own address.
contract TestWallet {
    address private immutable owner;

    constructor(address owner_) { owner = owner_; }

    function isValidSignature(bytes32 digest, bytes calldata signature) external view returns (bytes4) {
        return SignatureChecker.isValidSignatureNow(owner, digest, signature) ? msg.sig : bytes4(0);
    }
}
