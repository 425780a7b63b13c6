// A variable declared with `__typeof__` or `__auto_type` is a scalar or not as its expression is.
struct pair { int a, b[2]; };
struct pair make(void);

void work(struct pair *p, int n) {
  __typeof__(*p) whole = *p;
  __typeof__(p->b) member = {0};
  __typeof__(p->b[0]) element = 0;
  __typeof__(make()) result = whole;
  __typeof__(n ? whole : *p) chosen = whole;
  __typeof__((n, whole)) last = whole;
  __typeof__(p - p) distance = 0;
  __typeof__("text") text = "text";
  __auto_type block = ({ n++; n++; whole; });
  __auto_type sum = n + 1.0;
  // layers: facts = map(tofrom: whole, member, result, chosen, last, text, block)
  // layers: facts = firstprivate(element, distance, sum)
#pragma omp target
  whole.a = member[0] + element + result.a + chosen.a + last.a + distance + text[0] + block.a + sum;
}
