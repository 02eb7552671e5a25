# From clang's syntax tree of headers.h, a C program that prints what is public in it.
def public: (.name // "") | test("^(lapse_|___tracy_)") and (test("^lapse_detail_") | not);
def say(text): "puts(\(text | tojson));";
def say(format; number): "printf(\(format + "\n" | tojson), (long long)\(number));";

def struct_facts:
    .name as $struct | [.inner[] | select(.kind == "FieldDecl")] as $fields
    | ($fields[] | say("field \($struct).\(.name) at %lld: \(.type.qualType)";
                       "offsetof(struct \($struct), \(.name))")),
      if any($growing | splits("\\s"); . == $struct) then empty
      else say("struct \($struct): \($fields | length) fields in %lld bytes"; "sizeof(struct \($struct))")
      end;

"#include \"headers.h\"\n#include <stdio.h>\nint main(void) {",
(.inner[]
 | if .kind == "EnumDecl" then
       .inner[] | select((.name // "") | test("^LAPSE_(?!DETAIL_)")) | say("constant \(.name) = %lld"; .name)
   elif public | not then empty
   elif .kind == "FunctionDecl" then say("function \(.name): \(.type.qualType)")
   elif .kind == "TypedefDecl" then say("type \(.name): \(.type.qualType)")
   elif .kind == "RecordDecl" and .completeDefinition then struct_facts
   else empty
   end),
"}"
