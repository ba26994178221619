use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use flate2::Compression;
use flate2::read::{DeflateEncoder, ZlibEncoder};
use wuzzy_canonicalize::raw_hash;
use wuzzy_crawl::{CrawlConfig, Fetcher, Miss, Page, parse_url};
use wuzzy_testkit::{Reply, Site, article};

use crate::{config, fetch, gzip};

const HEAD: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n";

/// Fetches from a server that has no robots.txt, and then writes whatever `answer` does.
fn fetch_raw(timeout: Duration, answer: impl FnOnce(&mut TcpStream) + Send + 'static) -> Result<Page, Miss> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = parse_url(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
    std::thread::spawn(move || {
        let mut requests = listener.incoming().flatten().inspect(|socket| {
            BufReader::new(socket).lines().map_while(Result::ok).find(String::is_empty);
        });
        let no_rules = b"HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
        requests.next().unwrap().write_all(no_rules).unwrap();
        answer(&mut requests.next().unwrap());
    });
    Fetcher::new(&CrawlConfig { timeout, ..config() }).page(&url)
}

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

/// One uncompressed block, and an empty last one.
fn stored_brotli(text: &str) -> Vec<u8> {
    let header = ((text.len() as u32 - 1) << 4) | (1 << 20);
    [&header.to_le_bytes()[..3], text.as_bytes(), &[3]].concat()
}

fn encodings(html: &str) -> [(&'static str, Vec<u8>); 7] {
    [
        ("gzip", gzip(html)),
        ("X-GZIP, identity", gzip(html)),
        ("br", stored_brotli(html)),
        ("zstd", zstd::encode_all(html.as_bytes(), 1).unwrap()),
        ("gzip, gzip", gzip(gzip(html))),
        ("deflate", all(ZlibEncoder::new(html.as_bytes(), Compression::fast()))),
        ("deflate", all(DeflateEncoder::new(html.as_bytes(), Compression::fast()))),
    ]
}

#[test]
fn the_raw_hash_covers_the_decoded_body() {
    let (site, html) = (Site::start(), article("T", "text"));
    for (coding, body) in encodings(&html) {
        site.serve("/", Reply::html(body).header("content-encoding", coding));
        assert_eq!(fetch(&site, "/").unwrap().outcome.raw_hash, raw_hash(html.as_bytes()), "{coding}");
    }
    assert!(site.requests().iter().all(|seen| seen.headers["accept-encoding"] == "gzip, deflate, br, zstd"));
}

#[test]
fn an_unknown_coding_or_a_cut_off_stream_fails() {
    let (site, html) = (Site::start(), article("T", "text"));
    site.serve("/", Reply::html(html.clone()).header("content-encoding", "compress"));
    assert_eq!(fetch(&site, "/").unwrap_err(), Miss::UnknownEncoding("compress".to_owned()));
    for (coding, body) in encodings(&html) {
        site.serve("/", Reply::html(&body[..body.len() - 12]).header("content-encoding", coding));
        assert!(matches!(fetch(&site, "/"), Err(Miss::BrokenBody(_))), "{coding}");
    }
}

#[test]
fn a_window_too_large_for_the_web_is_refused() {
    let site = Site::start();
    site.serve("/", Reply::html([0x11, 0x1e, 0x03]).header("content-encoding", "br"));
    assert!(matches!(fetch(&site, "/"), Err(Miss::UnknownEncoding(_))));
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(27).and_then(|()| encoder.write_all(article("T", "text").as_bytes())).unwrap();
    site.serve("/", Reply::html(encoder.finish().unwrap()).header("content-encoding", "zstd"));
    assert!(matches!(fetch(&site, "/"), Err(Miss::BrokenBody(_))));
}

#[test]
fn a_connection_that_closes_early_fails() {
    for framing in ["Content-Length: 9999\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\nfff\r\n"] {
        let answer = format!("{HEAD}{framing}{}", article("T", "text"));
        let result = fetch_raw(config().timeout, move |socket| socket.write_all(answer.as_bytes()).unwrap());
        assert!(matches!(result, Err(Miss::BrokenBody(_))), "{result:?}");
    }
}

#[test]
fn a_body_without_a_length_ends_at_a_close_but_not_at_a_reset() {
    let answer = |socket: &mut TcpStream| write!(socket, "{HEAD}\r\n{}", article("T", "text")).unwrap();
    assert!(fetch_raw(config().timeout, answer).is_ok());
    let result = fetch_raw(config().timeout, move |socket| {
        answer(socket);
        std::thread::sleep(Duration::from_millis(100));
        socket2::SockRef::from(&*socket).set_linger(Some(Duration::ZERO)).unwrap();
    });
    assert!(result.is_err_and(|miss| miss.is_transient()));
}

#[test]
fn size_is_capped_after_decompression() {
    let site = Site::start();
    site.serve(
        "/bomb",
        Reply::html(gzip(" ".repeat(1 << 20)).repeat(2048)).header("content-encoding", "gzip"),
    );
    site.serve("/long", Reply::html(" ".repeat((10 << 20) + 1)));
    for path in ["/bomb", "/long"] {
        assert_eq!(fetch(&site, path).unwrap_err(), Miss::TooLarge(10));
    }
}

#[test]
fn an_endless_body_hits_the_cap() {
    let result = fetch_raw(config().timeout, |socket| {
        write!(socket, "{HEAD}\r\n").unwrap();
        while socket.write_all(&[b' '; 1 << 16]).is_ok() {}
    });
    assert_eq!(result.unwrap_err(), Miss::TooLarge(10));
}

#[test]
fn a_trickle_hits_the_deadline() {
    let result = fetch_raw(Duration::from_secs(3), |socket| {
        write!(socket, "{HEAD}\r\n").unwrap();
        while socket.write_all(b"<p>").is_ok() {
            std::thread::sleep(Duration::from_millis(20));
        }
    });
    assert_eq!(result.unwrap_err(), Miss::Timeout);
}

#[test]
fn the_body_of_anything_but_a_page_is_not_read() {
    for (header, named) in [("Content-Type: application/zip; x=1\r\n", "application/zip"), ("", "none")] {
        // The body never comes, so waiting for it would end in a timeout.
        let result = fetch_raw(config().timeout, move |socket| {
            write!(socket, "HTTP/1.1 200 OK\r\n{header}Content-Length: 100\r\n\r\n").unwrap();
            let _ = socket.read(&mut [0]);
        });
        assert_eq!(result.unwrap_err(), Miss::NotAPage(named.to_owned()));
    }
}

#[test]
fn a_partial_response_is_no_page() {
    let site = Site::start();
    site.serve("/", Reply::status(206).header("content-type", "text/html").body(article("T", "text")));
    assert_eq!(fetch(&site, "/").unwrap_err(), Miss::Http(206));
}
