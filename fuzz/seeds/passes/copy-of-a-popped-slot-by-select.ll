; passes=memcpyopt
define void @f(ptr %out, i1 %c) {
entry:
  %kept = alloca i64
  br label %scope
scope:
  %saved = call ptr @llvm.stacksave()
  %popped = alloca [2 x i64]
  %second = getelementptr i8, ptr %popped, i64 8
  %either = select i1 %c, ptr %popped, ptr %second
  store i64 7, ptr %either
  call void @llvm.memcpy.p0.p0.i32(ptr %kept, ptr %either, i32 8, i1 false)
  call void @llvm.stackrestore(ptr %saved)
  call void @llvm.memcpy.p0.p0.i32(ptr %out, ptr %kept, i32 8, i1 false)
  ret void
}
