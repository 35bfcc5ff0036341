; passes=inline
declare i32 @personality(...)
declare void @throws(i32)
define i32 @f(i32 %x) personality ptr @personality {
entry:
invoke void @throws(i32 0)
to label %call unwind label %pad
call:
%r = invoke i32 @g(i32 %x)
to label %ok unwind label %pad
ok:
ret i32 %r
pad:
%where = phi i32 [ 1, %entry ], [ 2, %call ]
%caught = landingpad { float, i32 }
catch ptr null
ret i32 %where
}
define internal i32 @g(i32 %x) personality ptr @personality {
entry:
call void @throws(i32 1)
invoke void @throws(i32 2)
to label %ok unwind label %clean
ok:
ret i32 %x
clean:
%thrown = landingpad { ptr, i32 }
cleanup
resume { ptr, i32 } %thrown
}
