; passes=simple-loop-unswitch<no-trivial;nontrivial>
@device = global i8 0
define void @f(i8 %n) {
entry:
  %bit = shl i8 1, %n
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  store volatile i8 %i, ptr @device
  %small = icmp ult i8 %bit, 4
  br i1 %small, label %exit, label %latch
latch:
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, 3
  br i1 %more, label %head, label %exit
exit:
  ret void
}
