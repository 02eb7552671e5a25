/* The colony's books, in an SQLite database that all threads share behind one lock. */
#ifndef GAME_DATABASE_H
#define GAME_DATABASE_H

#include <stdbool.h>

void database_open(bool has_index);
void database_close(void);

int database_stock_of(int depot);
void database_log_trip(int frame, int squad, int depot);

/* Slow, and holds the lock throughout: this is the cause of the game's slow frames. */
void database_autosave(void);

#endif
