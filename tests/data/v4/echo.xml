<?xml version="1.0" encoding="UTF-8"?>
<!-- As in version 3, but with a scratch buffer, a port that can be mapped, and facts about the job. -->
<recording version="4" kind="object" gpu="mali-g52" addressing="relocatable" source="echo.xml">
  <buffer address="0x10000" size="0x1000" access="rw"/>
  <buffer address="0x20000" size="0x1000" access="rw"/>
  <buffer address="0x30000" size="0x1000" access="r"/>
  <buffer address="0x40000" size="0x1000" access="rw"/>
  <scratch address="0x40000"/>
  <port name="in" role="input" type="float32" shape="2" address="0x10030">
    <domain low="-1" nan="true"/>
  </port>
  <port name="out" role="output" type="float32" shape="2" address="0x20000" overwritten="true" direct="mappable"/>
  <port name="table" role="weight" binding="both" type="bool" shape="" address="0x30000"/>
  <entry name="init">
    <map address="0x10000" size="0x1000" access="rw"/>
    <map address="0x20000" size="0x1000" access="rw"/>
    <map address="0x30000" size="0x1000" access="r"/>
    <upload>
      <bytes address="0x30000">01020304</bytes>
    </upload>
    <copy-in port="table"/>
    <reset/>
    <write register="JOB_IRQ_MASK" value="0xffffffff"/>
    <write register="MMU_IRQ_MASK" value="0xffffffff"/>
    <write register="SHADER_PWRON_LO" value="0x3"/>
    <wait register="SHADER_READY_LO" value="0x3" mask="0x3" timeout-us="100000"/>
    <origin line="25"/>
    <read register="L2_READY_LO" value="0x1"/>
    <set-page-table format="lpae" config="0x0"/>
  </entry>
  <entry name="infer">
    <upload packing="zlib">
      <bytes address="0x10000">
        00000000 00000000 0000000000000000 05000100 00000000 0000000000000000
        0000020000000000 07000000 00000000
      </bytes>
      <relocation place="0x10020" buffer="1" addend="0x0"/>
    </upload>
    <copy-in port="in"/>
    <run-job head="0x10000" slot="1" cores="0x3" flags="0x83300" timeout-us="500000" label="écho &lt;1&gt;" took-us="256" chained="true">
      <writes-first address="0x20000" size="0x8"/>
      <relocation buffer="0" addend="0x0"/>
    </run-job>
    <copy-out port="out"/>
  </entry>
  <entry name="forget">
    <needs entry="infer"/>
    <spoils entry="infer"/>
    <fill address="0x20000" size="8"/>
  </entry>
</recording>
