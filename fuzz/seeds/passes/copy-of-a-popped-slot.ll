; passes=memcpyopt
define void @f(ptr %out) {
  %kept = alloca i64
  %saved = call ptr @llvm.stacksave()
  %popped = alloca inalloca i64
  store i64 7, ptr %popped
  call void @llvm.memcpy.p0.p0.i32(ptr %kept, ptr %popped, i32 8, i1 false)
  call void @llvm.stackrestore(ptr %saved)
  call void @llvm.memcpy.p0.p0.i32(ptr %out, ptr %kept, i32 8, i1 false)
  ret void
}
