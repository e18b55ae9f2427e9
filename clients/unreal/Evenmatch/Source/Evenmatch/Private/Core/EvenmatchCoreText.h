// The core's text, and how strings and numbers are written in JSON.

#pragma once

#include "EvenmatchCoreNumbers.h"

#include <cstdio>
#include <string>
#include <string_view>

namespace Evenmatch
{
template <typename T>
struct TOwnAllocator : std::allocator<T>
{
	template <typename U> struct rebind { using other = TOwnAllocator<U>; };

	TOwnAllocator() = default;
	template <typename U> TOwnAllocator(const TOwnAllocator<U>&) {}
};

/**
 * Half of the standard string's code is in the system's library, which in an iOS archive frees with
 * another allocator than the game's. A string with its own allocator type is compiled wholly here.
 */
using FUtf8 = std::basic_string<char, std::char_traits<char>, TOwnAllocator<char>>;

inline bool StartsWith(std::string_view Text, std::string_view Start) { return Text.substr(0, Start.size()) == Start; }

/** All that may go in a header or a URL. */
inline FUtf8 VisibleAscii(const FUtf8& Text)
{
	return Filtered(Text, [](char Character) { return (Character & 0xFF) > 0x20 && (Character & 0xFF) < 0x7F; });
}

/** Of the character that starts Text, or zero if that is not valid UTF-8. */
inline std::size_t Utf8Length(std::string_view Text)
{
	const auto Byte = [Text](std::size_t Index) { return Index < Text.size() ? Text[Index] & 0xFF : 0; };
	const int Lead = Byte(0);
	// The second byte's range rules out overlong forms, surrogates, and anything past U+10FFFF.
	const int Lowest = Lead == 0xE0 ? 0xA0 : Lead == 0xF0 ? 0x90 : 0x80;
	const int Highest = Lead == 0xED ? 0x9F : Lead == 0xF4 ? 0x8F : 0xBF;
	const std::size_t Length = Lead < 0xE0 ? 2 : Lead < 0xF0 ? 3 : 4;
	bool bIsValid = Lead >= 0xC2 && Lead <= 0xF4 && Byte(1) >= Lowest && Byte(1) <= Highest;
	for (std::size_t Index = 2; Index < Length; ++Index)
	{
		bIsValid = bIsValid && (Byte(Index) & 0xC0) == 0x80;
	}
	return bIsValid ? Length : 0;
}

/** Always valid UTF-8: a byte that is not becomes U+FFFD. */
inline FUtf8 Quote(std::string_view Text)
{
	FUtf8 Out = "\"";
	for (std::size_t At = 0; At < Text.size(); ++At)
	{
		const int Byte = Text[At] & 0xFF;
		if (Byte >= 0x80)
		{
			const std::size_t Length = Utf8Length(Text.substr(At));
			Out += Length ? Text.substr(At, Length) : std::string_view("\xEF\xBF\xBD");
			At += Length ? Length - 1 : 0;
		}
		else if (Byte < 0x20 || Byte == '"' || Byte == '\\')
		{
			char Escape[8];
			std::snprintf(Escape, sizeof Escape, Byte < 0x20 ? "\\u%04x" : "\\%c", Byte);
			Out += Escape;
		}
		else
		{
			Out += Text[At];
		}
	}
	return std::move(Out += '"');
}

/** It reads back as the same number, in any locale. Apple and Android lack to_chars for doubles. */
inline FUtf8 NumberText(double Value)
{
	char Printed[40];
	const long long Millionths = std::llround(Min(std::abs(Value), 1e9) * 1e6);
	if (static_cast<double>(Millionths) / 1e6 == std::abs(Value))
	{
		std::snprintf(Printed, sizeof Printed, "%s%lld.%06lld", Value < 0 ? "-" : "", Millionths / 1000000, Millionths % 1000000);
		const std::size_t Last = std::string_view(Printed).find_last_not_of('0');
		return FUtf8(Printed, Printed[Last] == '.' ? Last : Last + 1);
	}
	std::snprintf(Printed, sizeof Printed, "%.17g", Value);
	FUtf8 Text = Printed;
	const std::size_t Mark = Text.find_first_not_of("+-0123456789e");
	return Mark == Text.npos ? Text : Text.replace(Mark, Text.find_first_of("0123456789", Mark) - Mark, ".");
}
}
