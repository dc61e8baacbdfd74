// Instantiates much of the standard library: templates, exceptions, virtual calls and comdats.
#include <algorithm>
#include <future>
#include <iostream>
#include <map>
#include <regex>
#include <sstream>
#include <unordered_set>
#include <variant>
#include <vector>

template <class Char> std::size_t distinct_words(const std::basic_string<Char> &pattern, std::basic_string<Char> text) {
  using String = std::basic_string<Char>;
  std::map<String, std::vector<std::variant<long, String>>> places;
  std::match_results<typename String::const_iterator> match;
  for (std::basic_regex<Char> word(pattern); std::regex_search(text, match, word); text = match.suffix())
    places[match.str()].emplace_back(match.position());
  std::unordered_set<String> words;
  for (auto &[word, list] : places) {
    std::stable_sort(list.begin(), list.end());
    words.insert(word);
  }
  return std::async(std::launch::deferred, [&] { return words.size(); }).get();
}

int main() {
  try {
    std::cout << distinct_words<char>("[a-z]+", "to be or not to be") << ' ';
    std::cout << distinct_words<wchar_t>(L"(", L"") << '\n';
  } catch (const std::regex_error &) {
    std::cout << "refused\n";
  }
}
