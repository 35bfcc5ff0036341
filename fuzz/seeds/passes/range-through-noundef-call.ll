; passes=correlated-propagation
define i8 @f(i16 %x) {
entry:
  %odd = or i16 %x, 1
  %low = trunc i16 %odd to i8
  %least = call noundef i8 @llvm.smin.i8(i8 %low, i8 0)
  %zero = icmp eq i16 %x, 0
  br i1 %zero, label %join, label %other
other:
  br label %join
join:
  %r = phi i8 [ %least, %entry ], [ 0, %other ]
  ret i8 %r
}
