<?xml version="1.0"?>
<a n="1 &lt; 2">
 <b>x &amp; &#65;<!-- c --><![CDATA[<]]></b> <c/></a>