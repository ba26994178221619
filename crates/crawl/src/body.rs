//! A response's body, with its content codings undone.

use std::io::{self, Cursor, Read};

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use ureq::http::header;
use wuzzy_net::quote;

use crate::Miss;
use crate::http::{Response, transport_miss};

pub(crate) const MIB: u64 = 1024 * 1024;
const MAX_CODINGS: usize = 3;
/// 8 MiB, as RFC 9659 allows. A decoder holds its whole window in memory.
const MAX_ZSTD_WINDOW_LOG: u32 = 23;

pub(crate) type Stream = Box<dyn Read>;

/// Streams the decoded body. A body that ends early is an error, not a short read.
pub(crate) fn decoded(response: Response) -> Result<Stream, Miss> {
    let (head, body) = response.into_parts();
    // Some servers label an empty file, such as a blank robots.txt, as compressed.
    if head.headers.get(header::CONTENT_LENGTH).is_some_and(|length| length == "0") {
        return Ok(Box::new(io::empty()));
    }
    let codings: Vec<String> = (head.headers.get_all(header::CONTENT_ENCODING).iter())
        .flat_map(|value| value.as_bytes().split(|byte| *byte == b','))
        .map(|coding| String::from_utf8_lossy(coding.trim_ascii()).to_ascii_lowercase())
        .filter(|coding| !matches!(coding.as_str(), "" | "identity"))
        .collect();
    let unknown = || Miss::UnknownEncoding(quote(&codings.join(", ")));
    if codings.len() > MAX_CODINGS {
        return Err(unknown());
    }
    codings.iter().rev().try_fold(Box::new(body.into_reader()) as Stream, |stream, coding| {
        match coding.as_str() {
            "gzip" | "x-gzip" => Ok(Box::new(MultiGzDecoder::new(stream)) as Stream),
            "deflate" => inflate(stream),
            "br" => unbrotli(stream),
            "zstd" => unzstd(stream).map_err(read_miss),
            _ => Err(unknown()),
        }
    })
}

/// `deflate` should be zlib-wrapped, but some servers send it raw.
fn inflate(stream: Stream) -> Result<Stream, Miss> {
    let (start, stream) = peek(stream)?;
    let wrapped = start[0] & 0x0f == 8 && u16::from_be_bytes(start).is_multiple_of(31);
    Ok(if wrapped { Box::new(ZlibDecoder::new(stream)) } else { Box::new(DeflateDecoder::new(stream)) })
}

/// The decoder also takes an extension with windows of up to 1 GiB, which is no part of `br`.
fn unbrotli(stream: Stream) -> Result<Stream, Miss> {
    let (start, stream) = peek(stream)?;
    if start[0] & 0x7f == 0x11 {
        return Err(Miss::UnknownEncoding("br with a large window".to_owned()));
    }
    Ok(Box::new(brotli_decompressor::Decompressor::new(stream, 16 * 1024)))
}

fn unzstd(stream: Stream) -> io::Result<Stream> {
    let mut decoder = zstd::Decoder::new(stream)?;
    decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
    Ok(Box::new(decoder))
}

/// Unpacks a gzip file, whatever its name and type say, and passes anything else through.
pub(crate) fn gunzipped(stream: Stream) -> Result<Stream, Miss> {
    let (start, stream) = peek(stream)?;
    Ok(if start == [0x1f, 0x8b] { Box::new(MultiGzDecoder::new(stream)) } else { stream })
}

/// The first two bytes, padded with zeros, and the whole stream.
fn peek(mut stream: Stream) -> Result<([u8; 2], Stream), Miss> {
    let read = read_at_most(&mut stream, 2)?;
    let mut start = [0; 2];
    start[..read.len()].copy_from_slice(&read);
    Ok((start, Box::new(Cursor::new(read).chain(stream))))
}

pub(crate) fn read_at_most(stream: &mut Stream, limit: u64) -> Result<Vec<u8>, Miss> {
    let mut bytes = Vec::with_capacity(limit.min(64 * 1024) as usize);
    stream.take(limit).read_to_end(&mut bytes).map_err(read_miss)?;
    Ok(bytes)
}

/// The whole decoded body, or a miss: never a part of it.
pub(crate) fn read_whole(response: Response, limit_mib: u64) -> Result<Vec<u8>, Miss> {
    let limit = limit_mib * MIB;
    if response.body().content_length().is_some_and(|length| length > limit) {
        return Err(Miss::TooLarge(limit_mib));
    }
    let bytes = read_at_most(&mut decoded(response)?, limit + 1)?;
    if bytes.len() as u64 > limit { Err(Miss::TooLarge(limit_mib)) } else { Ok(bytes) }
}

pub(crate) fn read_miss(error: io::Error) -> Miss {
    transport_miss(error.into(), Miss::BrokenBody)
}
