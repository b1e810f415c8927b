# out[i] = table[in[i] % 16], for 16 threads in each of up to 16 workgroups.
# The uniforms are the addresses of in, table and out.
eidx r0; ldunifrf.rf3
and r1, rf0, 15
shl r1, r1, 4
add r0, r0, r1; ldunifrf.rf4
shl r0, r0, 2
add tmua, rf3, r0
nop; ldunifrf.rf5
nop
nop; ldtmu.r1
and r1, r1, 15
shl r1, r1, 2
add tmua, rf4, r1
nop
nop
nop; ldtmu.r2
nop; mov tmud, r2
add tmua, rf5, r0
tmuwt -
end
