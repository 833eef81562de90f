<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel>
<title>Harbour News</title>
<item>
<title>Heron opens a tidal power station</title>
<link>https://harbour.example/heron?from=feed&amp;page=1</link>
<pubDate>Fri, 12 Jun 2026 10:00:00 +0000</pubDate>
<description><![CDATA[<p>Heron has opened a <a href="/station">tidal power station</a>.</p>]]></description>
</item>
<item>
<title>苍鹭公司启用潮汐发电站</title>
<link>https://harbour.example/zh/heron</link>
<dc:date>2026-06-13T08:30:00+08:00</dc:date>
<description>苍鹭公司在北部海岸启用了一座潮汐发电站，可为四万户家庭供电。</description>
</item>
</channel>
</rss>
