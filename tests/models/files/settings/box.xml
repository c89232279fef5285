<annotation id="7"><size><width>64</width></size><object><name>cat</name></object><object><name>dog</name><part><name>ear</name></part></object></annotation>
