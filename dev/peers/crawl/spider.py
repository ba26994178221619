"""Crawls one site with Scrapy, and writes each page's readability-lxml article to a file.

Usage: spider.py START_URL MAX_PAGES OUTPUT.jsonl
"""

import sys
from collections.abc import AsyncIterator, Iterator
from urllib.parse import urlsplit

import scrapy
from readability import Document
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse, Response


class Spider(scrapy.Spider):
    """Follows links by XPath and a set, which is quicker than Scrapy's LinkExtractor and filter."""

    name = "benchmark"

    def __init__(self, start_url: str, max_pages: int) -> None:
        super().__init__()
        self.start_url = start_url
        self.origin = "{0.scheme}://{0.netloc}/".format(urlsplit(start_url))
        self.max_pages = max_pages
        self.seen = {start_url}

    async def start(self) -> AsyncIterator[scrapy.Request]:
        yield scrapy.Request(self.start_url)

    def parse(self, response: Response) -> Iterator[dict[str, str] | scrapy.Request]:
        if not isinstance(response, HtmlResponse):
            return
        article = Document(response.text)
        yield {"url": response.url, "title": article.title(), "html": article.summary()}
        hrefs = response.selector.root.xpath("//a/@href")
        for href in dict.fromkeys(href.partition("#")[0] for href in hrefs):
            url = response.urljoin(href)
            if url.startswith(self.origin) and url not in self.seen and len(self.seen) < self.max_pages:
                self.seen.add(url)
                yield scrapy.Request(url, dont_filter=True)


def main() -> None:
    start_url, max_pages, output = sys.argv[1:]
    process = CrawlerProcess(
        {
            "FEEDS": {output: {"format": "jsonlines", "overwrite": True}},
            "ROBOTSTXT_OBEY": True,
            "DOWNLOAD_DELAY": 0,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
            "COOKIES_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "LOG_LEVEL": "ERROR",
        }
    )
    process.crawl(Spider, start_url=start_url, max_pages=int(max_pages))
    process.start()


if __name__ == "__main__":
    main()
