//! What generated pages are made of. Each list is one string, with `|` between its entries.

pub const WORDS: &str =
    "river|stone,|lantern|harbour.|the|of|a|signal|orchard,|copper|winter|index|proof|and|meadow.|Tide";

pub const AWKWARD_TEXT: &str = " |  |\n|\n\n|\t|\r\n|\r|\x0C|\x0B|\0|\u{A0}|&nbsp;|\u{85}|\u{2003}|\u{200B}|\u{2028}|\
    \u{2029}|\u{3000}|\u{FEFF}|\u{FFFF}|&#13;|&#10;|&#32;|&#0;|&#x80;|&#xD800;|&#1114112;|&amp;|&amp|&lt;b&gt;|&notit;|\
    &copy=1|&bogus;|&#;|&#x|&|<|>|< |\"|'|\\|*|**|_|`|``|```|\n```\n|[|]|-|- |+ |=|# |####### |~~~|1. |12.|e\u{301}|\
    \u{1112}\u{1161}\u{11AB}|\u{212B}|😀|漢字，|،|İK|Advertisement|Loading…|РЕКЛАМА|pub|. |,,,,,|x";

pub const INLINE: &str =
    "a|a|a|b|i|em|strong|code|code|span|span|font|u|s|nobr|small|del|ins|sub|kbd|label|q|o:p|my-tag";

pub const BLOCK: &str = "p|p|p|div|div|div|div|section|article|main|blockquote|pre|h1|h2|h3|h6|header|footer|aside|nav|\
    figure|figcaption|form|fieldset|dl|dd|dt|address|center|details|search";

pub const RARE: &str = "table|table|tbody|thead|tfoot|tr|tr|td|td|th|caption|colgroup|col|ul|ol|li|li|select|option|\
    optgroup|button|object|marquee|applet|template|noscript|svg|svg|math|mi|mtext|annotation-xml|foreignObject|desc|\
    mglyph|g|ruby|rt|rb|rtc|rp|menu|menuitem|listing|audio|video|canvas|output|picture|body|html|head|br|hr|img|image|\
    input|wbr|embed|command|isindex|keygen|param|source|link|meta|frame|frameset|x-turndown|dialog|summary";

pub const TEXT_ELEMENTS: &str = "script|style|textarea|title|iframe|xmp|noembed|noframes";

pub const JUNK: &str = "<!-- c -->|<!-->|<!--->|<!-- a -- b --!>|<!--!>x-->|<?php x ?>|</>|</ x>|<!x>|<![CDATA[ a<b ]]>|\
    <!DOCTYPE html>|<script><!--<script></script>--></script>|<script><!-- </script>|<script>a</scripts></SCRIPT >|\
    <br><br>|<br> <br>|<br>\u{A0}<br><br>|</br>|</p>|<hr>|<P ALIGN=center>|<a href=x/>|<i/>|<b a=1 a=2 =c>|<span\0>";

pub const CLASSES: &str = "content|main|post|Article|entry text|sidebar|comment|menu|footer|x-ad-y|related main|promo|hid|\
    a hid b|hidden|media|share|x_share|shared|sharedaddy|byline|author|lazy|page|page x|language-rs|language- language-c|\
    fallback-image|readability-x|note|note|";

pub const ATTRIBUTES: &str = "hidden|aria-hidden=true|aria-hidden=false|role=dialog aria-modal=true|role=navigation|\
    role=presentation|rel=author|itemprop=author|itemprop=name|style='display:none'|style='color:red'|summary=s|\
    datatable=0|colspan=3|rowspan=' 9x'|colspan=-1|type=hidden|color=red|encoding=text/html|title='a \"b\"\n  c'|\
    title=&quot|alt='*a*\n\n b'|alt=''|data-src=lazy.png|data-x='a.jpg 2x'|data-y=' b.webp?c '|srcset='s.png 1x'|\
    srcset=null|background=bg.png|data-video=//www.youtube.com/v|src=//player.vimeo.com/1|src=''|src=i.png|src=i.png|\
    src='data:image/gif;base64,R0lG'|src='data:image/svg+xml;base64,PHN2'|href=/to|href=#top|href=javascript:go()";

pub const LIST_STARTS: &str = "|0|7|-3|98|x|0x10|1e21|2.5| |1e-7|-Infinity|99999999999999999999";

pub const URL_STARTS: &str = "||||/|./|../|../../../|//|#|?|https://|HTTP://|http:|https:|https:/|\\\\|/\\|mailto:|data:|\
    file://|file:|ftp://|app://|app:|javascript:|JavaScript:| |\t|blob:|ws://|C:";

pub const URL_PARTS: &str = "a|b.html|x.test|Example.TEST|/|/|/|.|..|%2e|%2E%2e|%|%zz|%41|?|#|&amp;|=|:|:80|:443|:99999|@|u:p@|\
    [|]|[::1]|0x7f.1|1.2.3|256|(|)|<|>|^|&#124;|`|{|}|'|&quot;|\\| |\n|é|ß|漢|xn--|xn--a|\u{AD}|。|~|;|*|_|-|+|$";

pub const CSS_PROPERTIES: &str = "display|display|display|display|visibility|visibility|DISPLAY|*display|color|--x|content|background|d\\69splay";

pub const CSS_VALUES: &str = "none|none|none|NONE|hidden|hidden|Hidden|block|inline flex|flow list-item|list-item grid|math|\
    block block|inherit|collapse|visible|-webkit-box|-ms-flexbox|bogus|none none|none\\9|block\\0/|var(--x)|VAR(--x)||\
    red|'a;b'|url(a;b)|url('a)b')|0|n\\6f ne";

pub const CSS_NOISE: &str =
    " | |\n|/*c*/|/*;*/|/*|!important| ! important|!ie|!|;|:|\u{A0}|(|)|{|}|[|'|\"|\\|@x|@x{}|&{}|&|,";

pub const TITLE_PARTS: &str =
    " - | - | &#124; | / | » |: |:| > |-| \\ |  |\n|\u{A0}|&amp;amp;|&amp;#x41;|&amp;#0;|漢字|İ";

pub const META_KEYS: &str = "property=og:title|property='x OG : title'|property='twitter:title og:title'|property=dc:creator|\
    property=article:author|property=og:description name=title|name=title|name=' DC.Title '|name=dc-title|\
    name=parsely-title|name=weibo:article.title|name=twitter:title|name=author|name=article:author|name=description";

pub const DOCTYPES: &str = "||<!DOCTYPE html>|<!doctype html>|\u{FEFF}<!DOCTYPE html>\n|<!DOCTYPE svg>|\
    <!DOCTYPE HTML PUBLIC \"-//W3C//DTD HTML 4.01 Transitional//EN\">|\
    <!DOCTYPE HTML PUBLIC \"-//W3C//DTD HTML 4.01 Transitional//EN\" \"loose.dtd\">";
