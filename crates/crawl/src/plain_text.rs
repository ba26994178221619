//! Which plain text files are pages. Servers send much else as `text/plain`: lists for programs, source
//! code, checksums and keys.

use url::Url;

const PROSE_EXTENSIONS: [&str; 6] = ["txt", "text", "md", "markdown", "mdx", "rst"];
/// The first word of names such as `robots.txt`, `llms-full.txt` and `sitemap_2.txt`.
const FOR_PROGRAMS: [&str; 3] = ["robots", "llms", "sitemap"];
const SITE_FILES: [&str; 5] = ["ads.txt", "app-ads.txt", "humans.txt", "requirements.txt", "security.txt"];
/// Sphinx keeps a copy of every page's source in `_sources`, and Starlight parts of llms-full.txt in `_llms-txt`.
const FOLDERS: [&str; 3] = [".well-known", "_sources", "_llms-txt"];

/// Whether plain text that a crawl comes across at this URL was written for people to read.
pub(crate) fn is_prose(url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or_default();
    let first_word = name.split(['.', '-', '_']).next().unwrap_or_default();
    let is_for_programs = SITE_FILES.contains(&name)
        || (FOR_PROGRAMS.contains(&first_word) && name.ends_with(".txt"))
        || folders.split('/').any(|folder| FOLDERS.contains(&folder));
    !is_for_programs
        && name.rsplit_once('.').is_none_or(|(_, extension)| PROSE_EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_told_from_files_for_programs_by_its_name() {
        let judge = |path| is_prose(&format!("http://a.test{path}").parse().unwrap());
        for path in
            "/rfc/rfc9309.txt /README /guide.md /a.b/NOTES.TXT /robots.md /robotstudio.txt /".split(' ')
        {
            assert!(judge(path), "{path}");
        }
        for path in "/robots.txt /docs/llms.txt /llms-full.txt /LLMS_small.txt /sitemap-1.txt /ads.txt /a.tar.gz.sha256 \
                     /.well-known/x.txt /en/_sources/index.rst.txt /key.asc /main.c"
            .split_whitespace()
        {
            assert!(!judge(path), "{path}");
        }
    }
}
