; passes: break-crit-edges,loop-simplify,lcssa
define i32 @halve_until_odd(i32 %x) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %spin

spin:
  %value = phi i32 [ %x, %entry ], [ %half, %spin ]
  %half = lshr i32 %value, 1
  %low.bit = and i32 %value, 1
  %even = icmp eq i32 %low.bit, 0
  %target = select i1 %even, ptr blockaddress(@halve_until_odd, %spin), ptr blockaddress(@halve_until_odd, %done)
  indirectbr ptr %target, [label %spin, label %done]

done:
  %result = phi i32 [ 0, %entry ], [ %value, %spin ]
  ret i32 %result
}
