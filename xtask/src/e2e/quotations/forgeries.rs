//! Seeded forgeries of a quotation's text, offset, URL and proof.

use base64::{Engine, prelude::BASE64_STANDARD};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

/// Results that each have one genuine passage and one that is not. `other` is a result of another attested page.
pub fn of(genuine: &[Value], other: &Value, count: usize, random: &mut StdRng) -> Vec<Value> {
    let forge = |random: &mut StdRng| {
        let result = genuine.choose(random)?;
        let passage = result.get("passage").unwrap_or(&result["passages"][0]);
        let original = json!({"url": result["url"], "provenance": result["provenance"], "passage": passage});
        let mut forged = original.clone();
        match random.random_range(0..4) {
            0 => text(&mut forged["passage"], random)?,
            1 => offset(&mut forged["passage"], random)?,
            2 => url(&mut forged, other, random)?,
            _ => proof(&mut forged, other, random)?,
        }
        let is_changed = forged != original;
        // A forgery may hide behind a genuine passage, in either field.
        match random.random_range(0..4) {
            0 => forged["passages"] = json!([passage]),
            1 => {
                forged["passages"] =
                    json!([passage, std::mem::replace(&mut forged["passage"], passage.clone())])
            }
            _ => {}
        }
        is_changed.then_some(forged)
    };
    std::iter::repeat_with(|| forge(random)).flatten().take(count).collect()
}

/// The end follows the new text, so that its length gives nothing away.
fn text(passage: &mut Value, random: &mut StdRng) -> Option<()> {
    let mut letters = Vec::from_iter(passage["text"].as_str()?.chars());
    let [at, elsewhere] = [(); 2].map(|()| random.random_range(0..letters.len()));
    match random.random_range(0..4) {
        0 => letters[at] = char::from_u32(letters[at] as u32 ^ 1)?,
        1 => letters.swap(at, elsewhere),
        2 => letters.insert(at, 'x'),
        _ => drop(letters.remove(at)),
    }
    let text = String::from_iter(letters);
    passage["end"] = json!(passage["start"].as_u64()? + text.len() as u64);
    passage["text"] = json!(text);
    Some(())
}

/// Moves by bytes, or by whole blocks or subtrees, which keeps the edges as they are.
fn offset(passage: &mut Value, random: &mut StdRng) -> Option<()> {
    let shift = random.random_range(-9..=9) * [1, 64, 1024].choose(random)?;
    for field in *[&["start", "end"][..], &["start", "end"], &["start"], &["end"]].choose(random)? {
        passage[field] = json!(passage[field].as_u64()?.checked_add_signed(shift)?);
    }
    Some(())
}

fn url(result: &mut Value, other: &Value, random: &mut StdRng) -> Option<()> {
    match random.random_range(0..3) {
        0 => result["url"] = json!(format!("{}{}", result["url"].as_str()?, random.random::<u16>())),
        1 => result["url"] = other["url"].clone(),
        _ => (result["url"], result["provenance"]) = (other["url"].clone(), other["provenance"].clone()),
    }
    Some(())
}

fn proof(result: &mut Value, other: &Value, random: &mut StdRng) -> Option<()> {
    let page_uid = result["provenance"]["attestationUid"].clone();
    let proof = &mut result["passage"]["proof"];
    let field = *["before", "after", "hashes", "merkleProof"].choose(random)?;
    let mut bytes = BASE64_STANDARD.decode(proof[field].as_str()?).ok().filter(|bytes| !bytes.is_empty())?;
    let at = random.random_range(0..bytes.len());
    match random.random_range(0..10) {
        0 => proof["pageBytes"] = json!(proof["pageBytes"].as_u64()? ^ (1 << random.random_range(0..20))),
        1 => proof["attestationUid"] = page_uid,
        2 => proof["merkleProof"] = other["proof"]["merkleProof"].clone(),
        3 => *proof = Value::Null,
        change => {
            match change {
                4 => bytes.truncate(at / 32 * 32),
                5 => bytes.extend([0; 32]),
                6 => bytes.rotate_left(at / 32 * 32),
                _ => bytes[at] ^= 1 << random.random_range(0..8),
            }
            proof[field] = json!(BASE64_STANDARD.encode(bytes));
        }
    }
    Some(())
}
