<?xml version="1.0" encoding="UTF-8"?>
<recording version="1" kind="container" gpu="mali-g52" product="0x7212" cores="0x3" addressing="relocatable" source="echo.xml">
  <map address="0x10000" size="0x1000" access="rw"/>
  <map address="0x20000" size="0x1000" access="rw"/>
  <map address="0x30000" size="0x1000" access="r"/>
  <map address="0x32000" size="0x1000" access="r"/>
  <buffer address="0x10000" size="0x1000" access="rw"/>
  <buffer address="0x20000" size="0x1000" access="rw"/>
  <buffer address="0x30000" size="0x1000" access="r"/>
  <buffer address="0x32000" size="0x1000" access="r"/>
  <port name="in" role="input" binding="address" type="float16" shape="1 1 3" address="0x10030">
    <image layout="hwc" order="bgr" resize="true" scale="0.5" mean="1 2 3" std="0.5 2 -4"/>
  </port>
  <port name="out" role="output" binding="address" type="float16" shape="3" address="0x20000"/>
  <port name="table" role="weight" binding="both" type="uint8" shape="4" address="0x30000"/>
  <entry name="init">
    <upload packing="best-zlib">
      <bytes address="0x30000">01020304</bytes>
      <bytes address="0x32000">
0000000000000000000000000000000005000100000000000000000000000000
00000200000000000700000000000000</bytes>
      <relocation place="0x32020" buffer="1" addend="0x0"/>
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
    <copy address="0x10000" source="0x32000" size="0x30"/>
    <copy-in port="in"/>
    <run-job head="0x10000" slot="1" cores="0x3" flags="0x83300" timeout-us="500000">
      <relocation buffer="0" addend="0x0"/>
    </run-job>
    <copy-out port="out"/>
  </entry>
</recording>
