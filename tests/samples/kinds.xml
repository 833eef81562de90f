<rss version="2.0"><channel><title>Harbour</title><link>https://harbour.example/</link>
<item><title>v2.1.0</title><link>https://github.com/harbour/tide/releases/tag/v2.1.0</link>
<description><![CDATA[<h2>Fixes</h2><ul><li>fix: éviter a crash by @kim in #12<li>不再支持旧版接口</ul>]]></description></item>
<item><link>https://social.example/@kim/114</link><description>Heron opened a station. #tide</description></item>
<item><title>Tide talk</title><enclosure url="https://cdn.example/1.mp3" type="audio/mpeg" length="1"/>
<description>Heron has opened a tidal power station. Follow us on Patreon.</description></item>
<item><title>Plover recalls bicycles</title><link>https://plover.example/1</link><guid>https://harbour.example/2</guid>
<description>Plover should have done this a year ago.</description></item>
<item><title>港口早报</title><link>https://harbour.example/3</link>
<description><![CDATA[<p>1、苍鹭公司启用潮汐电站</p><p>苍鹭公司周四启用了北岸的潮汐电站。</p>
<p><b><a href="https://plover.example/1">Plover recalls its bicycles</a></b> – A hinge can crack on the road.</p>]]></description></item>
<item><title>Quay closes</title><link>https://harbour.example/3#quay</link><description>环境异常</description></item>
</channel></rss>
