// What the compiler compiles while its heap is recorded.
#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

std::vector<std::pair<int, std::string>> rank_words(const std::string &text) {
    std::istringstream words(text);
    std::map<std::string, int> counts;
    for (std::string word; words >> word;)
        counts[word]++;
    std::vector<std::pair<int, std::string>> ranking;
    for (const auto &entry : counts)
        ranking.emplace_back(-entry.second, entry.first);
    std::stable_sort(ranking.begin(), ranking.end());
    return ranking;
}
