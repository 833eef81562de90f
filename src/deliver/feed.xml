<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ id }}</id>
<title>{{ title }}</title>
<author><name>{{ title }}</name></author>
<updated>{{ updated }}</updated>
{% for entry in entries %}<entry>
<id>{{ id }}:{{ entry.number }}</id>
<title>{{ entry.title }}</title>
<published>{{ entry.updated }}</published>
<updated>{{ entry.updated }}</updated>
<content type="html">{{ entry.html }}</content>
</entry>
{% endfor %}</feed>
