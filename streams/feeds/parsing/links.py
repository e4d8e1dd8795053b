"""Web addresses in feeds: made absolute, and rid of what only counts the readers."""

import re
from urllib.parse import parse_qs, urljoin, urlsplit, urlunsplit

MAX_ADDRESS = 4000
TRACKING = re.compile(
    r"""(?: (?:utm|mtm|itm|hsa|ns)_\w+ | (?:pk|at)_(?:campaign|medium|source|kwd|keyword|content|custom\d)
          | (?:fb|g|d|y|ms|tw|tt)clid | [gw]braid | gad_source | srsltid | igshid | mc_[ce]id | _hs(?:enc|mi) | _g[al]
          | mkt_tok | wt[._](?:mc|mc_id|zmc) | xtor | (?:n|o|i)cid | cmpid | smid | ftag | rss | ref_src
        ) (?:=|$)
      | (?:source|src|ref|referrer|from|via|origin|cmp|mod|track|_location) = (?:rss|atom|feeds?\b)
      | tk\.rss""",
    re.IGNORECASE | re.VERBOSE,
)
REDIRECTOR = re.compile(r"https?://(?:www\.google\.[a-z.]{2,6}/url|www\.bing\.com/news/apiclick\.aspx)\?")
SCHEME_AND_HOST = re.compile(r"https?://(?:www\.)?([^/?#]*?)(?::80|:443)?(?=[/?#]|$)", re.IGNORECASE)


def absolute(link: str, base: str | None = None) -> str | None:
    """None unless it leads to a web page. A password in the base is not passed on."""
    link = link.strip()
    if link in ("", "undefined", "null") or len(link) > MAX_ADDRESS:
        return None
    try:
        parts = urlsplit(link)
        if base and not parts.scheme:
            parts = urlsplit(urljoin(base, link))
    except ValueError:
        return None
    host = parts.netloc.rpartition("@")[2]
    return urlunsplit((parts.scheme, host, *parts[2:])) if host and parts.scheme in ("http", "https") else None


def article_address(link: str, base: str | None = None) -> str | None:
    address = absolute(link, base)
    if address and REDIRECTOR.match(address):
        address = absolute(parse_qs(urlsplit(address).query).get("url", [""])[0]) or address
    return address and _without_tracking(address)


def comparable(name: str) -> str:
    """Equal for the spellings of one address. A name that is no address stays as it is."""
    address = article_address(name)
    start = SCHEME_AND_HOST.match(address or "")
    if not address or not start:
        return name
    path, mark, rest = address[start.end() :].partition("?")
    return f"{start[1].lower()}{path.rstrip('/')}{mark}{'&'.join(sorted(rest.split('&')))}"


def _without_tracking(address: str) -> str:
    address, _, fragment = address.partition("#")
    page, _, query = address.partition("?")
    query = "&".join(pair for pair in query.replace("&amp;", "&").split("&") if pair and not TRACKING.match(pair))
    return page + (query and f"?{query}") + (f"#{fragment}" if fragment and not TRACKING.match(fragment) else "")
