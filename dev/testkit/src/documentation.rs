use crate::{Reply, Site};

impl Site {
    /// Serves `/docs/logs`, `/docs/gas`, `/docs/wallets` and `/blog/news`, and a sitemap of them.
    pub fn publish_documentation(&self) {
        let mut sitemap = String::new();
        for (path, title, text) in [
            ("/docs/logs", "Event logs", "Call eth_getLogs with a block range to read event logs."),
            ("/docs/gas", "Gas", "A transaction may use at most sixteen million gas."),
            ("/docs/wallets", "Wallets", "A smart wallet signs with ERC-1271."),
            ("/blog/news", "News", "We have moved to a larger office."),
        ] {
            sitemap += &format!("<url><loc>{}</loc></url>", self.page(path, title, text).url(path));
        }
        self.serve("/sitemap.xml", Reply::ok("application/xml", format!("<urlset>{sitemap}</urlset>")));
    }
}
