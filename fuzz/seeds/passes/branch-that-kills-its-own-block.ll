; passes=instcombine<max-iterations=2>
define void @test(ptr %p) {
entry:
br label %loop0
loop0:
br label %loop1
loop1:
%dec10 = phi i64 [ 0, %loop0 ], [ 1, %loop1 ]
store i64 4294967296, ptr %p, align 4
br i1 false, label %loop1.exit, label %loop1
loop1.exit:
switch i32 0, label %loop0.latch [
i32 0, label %loop0.latch
i32 2, label %loop3.preheader
i32 1, label %loop2
]
loop2:
br i1 false, label %loop0.latch, label %loop3.preheader
loop3.preheader:
br label %loop3
loop3:
switch i32 0, label %exit [
i32 0, label %loop3
i32 1, label %loop2.latch
]
loop2.latch:
br label %loop2
loop0.latch:
store i64 0, ptr %p, align 4
br label %loop0
exit:
store i64 1, ptr %p, align 4
ret void
}
