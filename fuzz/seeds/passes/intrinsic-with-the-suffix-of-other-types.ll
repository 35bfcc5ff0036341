; passes=default<O2>
define hidden void @test_unwind(ptr noalias %dst, ptr %src) personality ptr @__gxx_personality_v0 {
entry:
%temp = alloca i82, i82 64, align 1
call void @llvm.memcpy.p0.p0.i8(ptr align 8 %temp, ptr nonnull align 256 %src, i128 64, i1 false)
invoke void @invoke_me()
to label %try.cont unwind label %lpad
lpad:
%0 = landingpad { i128, i82 }
catch ptr null
call void @llvm.memcpy.p0.p0.i-128(ptr align 8 %dst, ptr align 8 %temp, i8 64, i1 false)
ret void, !noundef !{}
try.cont:
ret void
}
declare i1 @__gxx_personality_v0(...)
attributes #0 = { memory(none) }
declare void @invoke_me() #0
