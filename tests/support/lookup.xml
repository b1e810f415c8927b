<?xml version="1.0" encoding="UTF-8"?>
<!-- One compute job, which runs lookup.s: out[i] = table[in[i] % 16]. -->
<recording version="1" kind="object" gpu="v3d-4.2" addressing="relocatable" source="lookup.xml">
  <buffer address="0x20000" size="0x1000" access="r"/>
  <buffer address="0x40000" size="0x1000" access="rw"/>
  <buffer address="0x60000" size="0x1000" access="r"/>
  <buffer address="0x80000" size="0x1000" access="r"/>
  <buffer address="0xa0000" size="0x1000" access="rw"/>
  <port name="in" role="input" type="uint32" shape="128" address="0x60000"/>
  <port name="out" role="output" type="uint32" shape="128" address="0xa0000"/>
  <entry name="init">
    <reset/>
    <set-page-table format="single-level" config="0x0"/>
    <read register="CTL_IDENT0" value="0x04443356"/>
    <map address="0x20000" size="0x1000" access="r"/>
    <map address="0x40000" size="0x1000" access="rw"/>
    <map address="0x60000" size="0x1000" access="r"/>
    <map address="0x80000" size="0x1000" access="r"/>
    <map address="0xa0000" size="0x1000" access="rw"/>
    <upload packing="zlib">
      <bytes address="0x20000">
        002080bb80f1803d 0fe083b58131e03d 0490837c8131e03d 008080388031813d
        0280837c8031e03d c06080388c31003c 000080bb8671813d 000080bb8631003c
        000080bb8671903c 0f9083b58131e03d 0290837c8131e03d 00e180388c31003c
        000080bb8631003c 000080bb8631003c 000080bb86b1903c 0000e8bbc632003c
        406180388c31003c 005081bb8631003c 000080bb8631203c 000080bb8631203c
        000080bb8631003c 000080bb8631003c 000080bb8631203c 000080bb8631003c
        000080bb8631003c
      </bytes>
      <bytes address="0x80000">
        64000000 65000000 66000000 67000000 68000000 69000000 6a000000 6b000000
        6c000000 6d000000 6e000000 6f000000 70000000 71000000 72000000 73000000
      </bytes>
    </upload>
  </entry>
  <entry name="infer">
    <upload>
      <bytes address="0x40000">00000600 00000800 00000a00</bytes>
      <relocation place="0x40000" buffer="2" addend="0x0"/>
      <relocation place="0x40004" buffer="3" addend="0x0"/>
      <relocation place="0x40008" buffer="4" addend="0x0"/>
    </upload>
    <copy-in port="in"/>
    <run-job code="0x20000" uniforms="0x40000" cfg0="0x80000" cfg1="0x10000" cfg2="0x10000" cfg3="0x110" cfg4="0x7" timeout-us="500000">
      <relocation buffer="0" addend="0x0"/>
      <relocation place="1" buffer="1" addend="0x0"/>
    </run-job>
    <copy-out port="out"/>
  </entry>
</recording>
