//! Checks a saved page against the hash in a receipt. Exits 0 on a match, 1 on a mismatch, and 2 if it
//! could not check.
//!
//! ```text
//! curl --location --compressed --output page.html URL
//! cargo run --example verify -- page.html URL text/html wuzzy/crawl-experimental 1 CONTENT_HASH
//! ```

use std::{error::Error, process::ExitCode};

use wuzzy_canonicalize::{Format, Hash, Page, reproduce};

fn main() -> ExitCode {
    match verify(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn verify(arguments: &[String]) -> Result<bool, Box<dyn Error>> {
    let [file, url, content_type, protocol, version, attested] = arguments else {
        return Err("usage: verify FILE URL CONTENT_TYPE PROTOCOL VERSION CONTENT_HASH".into());
    };
    let attested: Hash = attested.parse()?;
    let format = Format::from_content_type(content_type).ok_or("that content type is not a page")?;
    let body = std::fs::read(file).map_err(|error| format!("cannot read {file}: {error}"))?;

    let page = Page { body: &body, url, format, content_type: Some(content_type) };
    let found = reproduce(protocol, version.parse()?, &page)?.content.map(|content| content.hash);
    match found {
        Some(hash) if hash == attested => println!("MATCH {hash}"),
        Some(hash) => println!("MISMATCH: the page now hashes to {hash}"),
        None => println!("MISMATCH: the page is now too thin to hash"),
    }
    Ok(found == Some(attested))
}
