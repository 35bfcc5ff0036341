; passes=default<O2>
define void @test(i1 %arg) personality ptr @snork {
bb:
br label %bb4
bb1:
%tmp = phi i32 [ %tmp12, %bb9 ]
br i1 %arg, label %bb2, label %bb4
bb2:
%tmp3 = phi i32 [ %tmp, %bb1 ]
ret void
bb4:
%tmp5 = phi i32 [ %tmp8, %bb1 ], [ undef, %bb ]
%tmp6 = invoke i32 @quux()
to label %bb7 unwind label %bb15
bb7:
%tmp8 = add nsw i32 255, 1
br label %bb9
bb9:
%tmp10 = phi i32 [ %tmp5, %bb7 ], [ %tmp13, %bb9 ]
%tmp11 = phi i32 [ %tmp6, %bb7 ], [ %tmp12, %bb9 ]
%tmp12 = add i32 %tmp11, -1
%n40854.p = getelementptr i8, ptr @snork, i32 %tmp11
store i32 %tmp10, ptr %n40854.p
%n40854 = load i32, ptr @snork
%tmp13 = add nsw i32 %n40854, 1
%tmp14 = icmp sgt i32 %tmp10, 35
br i1 %tmp14, label %bb1, label %bb9
bb15:
%tmp16 = landingpad { ptr, i32 }
cleanup
ret void
}
declare ptr @snork()
declare i32 @quux()
