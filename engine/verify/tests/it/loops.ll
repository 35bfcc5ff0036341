declare i32 @llvm.ctlz.i32(i32, i1)
declare void @use(i32)

define i32 @nest(ptr %a, i32 %n, float %scale) {
entry:
  %slot = alloca { i32, float }
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %outer, label %exit, !prof !0
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  %wide = sext i32 %i to i64
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %inner ]
  %place = getelementptr inbounds i32, ptr %a, i64 %wide
  %x = load i32, ptr %place
  %j.next = add nsw i32 %j, 1
  %again = icmp slt i32 %j.next, %x
  br i1 %again, label %inner, label %choose
choose:
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  switch i32 %zeros, label %odd [ i32 0, label %latch i32 1, label %latch i32 2, label %even ]
odd:
  %real = sitofp i32 %x to float
  %scaled = fmul float %real, %scale
  %field = getelementptr { i32, float }, ptr %slot, i32 0, i32 1
  store float %scaled, ptr %field
  br label %latch
even:
  %larger = select i1 %again, i32 %x, i32 %sum
  call void @use(i32 %larger)
  br label %latch
latch:
  %total = phi i32 [ %sum, %choose ], [ %sum, %choose ], [ %j, %odd ], [ %larger, %even ]
  %i.next = add i32 %i, 1
  %more = icmp ne i32 %i.next, %n
  br i1 %more, label %outer, label %exit
dead:
  %cycle = add i32 %cycle, %x
  br label %dead
exit:
  %result = phi i32 [ 0, %entry ], [ %total, %latch ]
  ret i32 %result
}

!0 = !{!"branch_weights", i32 9, i32 1}
