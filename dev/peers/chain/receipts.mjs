#!/usr/bin/env node
// The benchmark's peer: builds Merkle trees with OpenZeppelin's library and checks receipts with viem.
// Each line of stdin is {job: "tree" | "check", results}; each line of stdout is {answer, ms, cpuMs}.
//   node receipts.mjs RPC_URL ATTESTER
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { StandardMerkleTree } from '@openzeppelin/merkle-tree';
import { createPublicClient, encodeAbiParameters, http } from 'viem';

const [rpcUrl, attester] = process.argv.slice(2);
const { abi } = createRequire(import.meta.url)('@ethereum-attestation-service/eas-contracts/artifacts/contracts/IEAS.sol/IEAS.json');
const eas = { address: '0x4200000000000000000000000000000000000021', abi, functionName: 'getAttestation' };
const client = createPublicClient({ transport: http(rpcUrl, { batch: { batchSize: 100 }, timeout: 120_000 }), ccipRead: false });

const TYPES = ['string', 'string', 'uint8', 'bytes32', 'bytes32', 'uint64'];
const PARAMETERS = TYPES.map((type) => ({ type }));
const fieldsOf = ({ url, provenance: p }) =>
  [url, p.protocol, p.protocolVersion, `0x${p.contentHash}`, `0x${p.rawHash}`, BigInt(Date.parse(p.fetchedAt) / 1000)];

const jobs = {
  // The root, and the last page's proof.
  tree(results) {
    const tree = StandardMerkleTree.of(results.map(fieldsOf), TYPES);
    return [tree.root, results.map((_, position) => tree.getProof(position)).at(-1)];
  },
  // How many hold. Each attestation is read once, and the reads go out in batches.
  async check(results) {
    const uids = [...new Set(results.map((result) => result.provenance.attestationUid))];
    const read = await Promise.all(uids.map((uid) => client.readContract({ ...eas, args: [uid] })));
    const byUid = new Map(read.map((found) => [found.uid, found]));
    return results.filter((result) => {
      const { attestationUid, merkleProof } = result.provenance;
      const found = byUid.get(attestationUid);
      return found.attester === attester && found.revocationTime === 0n && (merkleProof
        ? StandardMerkleTree.verify(found.data, TYPES, fieldsOf(result), merkleProof)
        : found.data === encodeAbiParameters(PARAMETERS, fieldsOf(result)));
    }).length;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { job, results } = JSON.parse(line);
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  const answer = await jobs[job](results);
  const { user, system } = process.cpuUsage(cpu);
  console.log(JSON.stringify({ answer, ms: performance.now() - began, cpuMs: (user + system) / 1000 }));
}
