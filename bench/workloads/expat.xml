<?xml version="1.0" standalone="no"?>
<!DOCTYPE order PUBLIC "-//Shop//Order" "order.dtd" [
  <!ELEMENT order (item+, (note | memo)*, total?)>
  <!ELEMENT note (#PCDATA | b)*>
  <!ELEMENT b EMPTY>
  <!ATTLIST item id ID #REQUIRED kind (bolt | nut) "bolt" sizes NMTOKENS #IMPLIED unit CDATA #FIXED "mm">
  <!ATTLIST memo form NOTATION (png) #IMPLIED>
  <!NOTATION png SYSTEM "image/png">
  <!ENTITY shop "The &#x53;hop &amp; sons">
  <!ENTITY nested "<b/>&shop;">
  <!ENTITY terms SYSTEM "terms.xml">
  <!ENTITY logo SYSTEM "logo.png" NDATA png>
  <!ENTITY % more "<!ELEMENT memo ANY>">
  %more;
  <?check strict?>
]>
<!-- Uses much of the language. -->
<order xmlns="urn:shop" xmlns:m='urn:money' xml:lang="en">
  <item id="a1" sizes=" 4  5
 6 " m:price="&#8364;3 &lt; &shop;"/>
  <item id="a2" kind="nut">größe &#65; &quot;&apos;&gt; ] ]] €</item>
  <note xmlns="">&nested; &terms; &absent;<![CDATA[<raw> ]] &
  ]]></note>
  <m:total  ><?round up?>12</m:total >
</order>
<!-- end --><?done?>
