#ifndef TESTS_INSTRUCTIONS_COUNTED_H
#define TESTS_INSTRUCTIONS_COUNTED_H

void automatic(int count);

#endif
