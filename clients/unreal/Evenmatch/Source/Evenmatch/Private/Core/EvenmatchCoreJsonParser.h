// Reads JSON text, in time and memory that grow in step with its length.

#pragma once

#include "EvenmatchCoreJson.h"

#include <charconv>
#include <cstdlib>

namespace Evenmatch
{
class FJsonParser
{
public:
	/** Strict, apart from a byte order mark. Unset too if it nests deeper than 64. */
	static std::optional<FJson> Parse(std::string_view Source)
	{
		FJsonParser Parser;
		Parser.Rest = Source.substr(StartsWith(Source, "\xEF\xBB\xBF") ? 3 : 0);
		FJson Value;
		return Parser.ReadValue(Value, 0) && Parser.Rest.empty() ? std::optional<FJson>(Value) : std::nullopt;
	}

private:
	static constexpr int MostDepth = 64;

	bool Take(std::string_view Expected)
	{
		const bool bIsNext = StartsWith(Rest, Expected);
		Rest.remove_prefix(bIsNext ? Expected.size() : 0);
		return bIsNext;
	}

	template <typename TestType>
	std::string_view TakeWhile(TestType Test)
	{
		const auto Count = std::find_if_not(Rest.begin(), Rest.end(), Test) - Rest.begin();
		const std::string_view Taken = Rest.substr(0, static_cast<std::size_t>(Count));
		Rest.remove_prefix(Taken.size());
		return Taken;
	}

	void SkipSpace() { TakeWhile([](char Next) { return Next == ' ' || Next == '\n' || Next == '\r' || Next == '\t'; }); }
	std::string_view TakeDigits() { return TakeWhile([](char Next) { return Next >= '0' && Next <= '9'; }); }

	bool ReadValue(FJson& Out, int Depth)
	{
		SkipSpace();
		bool bIsValid = true;
		if (const bool bIsObject = Take("{"); bIsObject || Take("["))
		{
			bIsValid = Depth < MostDepth && ReadMembers(Out, bIsObject, Depth + 1);
		}
		else if (FUtf8 Text; Take("\""))
		{
			bIsValid = ReadText(Text);
			Out = std::move(Text);
		}
		else if (const bool bIsTrue = Take("true"); bIsTrue || Take("false"))
		{
			Out = bIsTrue;
		}
		else
		{
			bIsValid = Take("null") || ReadNumber(Out);
		}
		SkipSpace();
		return bIsValid;
	}

	bool ReadMembers(FJson& Out, bool bIsObject, int Depth)
	{
		FJson::FFields Fields;
		FJson::FItems Items;
		SkipSpace();
		for (bool bIsFirst = true; !Take(bIsObject ? "}" : "]"); bIsFirst = false)
		{
			const bool bHasComma = bIsFirst || Take(",");
			if (!bHasComma || !(bIsObject ? ReadField(Fields.emplace_back(), Depth) : ReadValue(Items.emplace_back(), Depth)))
			{
				return false;
			}
		}
		Out = bIsObject ? FJson::Object(std::move(Fields)) : FJson(std::move(Items));
		return true;
	}

	bool ReadField(std::pair<FUtf8, FJson>& Out, int Depth)
	{
		SkipSpace();
		const bool bHasKey = Take("\"") && ReadText(Out.first);
		SkipSpace();
		return bHasKey && Take(":") && ReadValue(Out.second, Depth);
	}

	/** The locale changes only the decimal mark of strtod, so it is never shown one. */
	bool ReadNumber(FJson& Out)
	{
		FUtf8 Digits = Take("-") ? "-" : "";
		const std::string_view Whole = TakeDigits();
		const bool bHasPoint = Take(".");
		const std::string_view Decimals = TakeDigits();
		const bool bHasExponent = Take("e") || Take("E");
		const bool bIsExponentNegative = bHasExponent && !Take("+") && Take("-");
		const std::string_view ExponentDigits = TakeDigits();
		int Size = bHasExponent ? 1000000000 : 0; // It is left at that if it is too long to read.
		std::from_chars(ExponentDigits.data(), ExponentDigits.data() + ExponentDigits.size(), Size);
		const long long Exponent = (bIsExponentNegative ? -Size : Size) - static_cast<long long>(Decimals.size());
		char Power[24] = "e";
		Digits.append(Whole).append(Decimals).append(Power, std::to_chars(Power + 1, std::end(Power), Exponent).ptr);
		Out = std::strtod(Digits.c_str(), nullptr);
		const bool bIsWholeValid = Whole.size() == 1 || (Whole.size() > 1 && Whole[0] != '0');
		return bIsWholeValid && bHasPoint != Decimals.empty() && bHasExponent != ExponentDigits.empty();
	}

	bool ReadText(FUtf8& Out)
	{
		do
		{
			Out += TakeWhile([](char Next) { return (Next & 0xFF) >= 0x20 && Next != '"' && Next != '\\'; });
			if (Take("\""))
			{
				return true;
			}
		}
		while (Take("\\") && ReadEscape(Out));
		return false;
	}

	bool ReadEscape(FUtf8& Out)
	{
		constexpr std::string_view Letters = "\"\\/bfnrt", Meanings = "\"\\/\b\f\n\r\t";
		if (const std::size_t Index = Letters.find(Rest.substr(0, 1)); Index != Letters.npos && Take(Letters.substr(Index, 1)))
		{
			Out += Meanings[Index];
			return true;
		}
		unsigned Point = 0, Low = 0;
		if (!Take("u") || !ReadHex(Point))
		{
			return false;
		}
		const std::string_view AfterFirst = Rest;
		const bool bIsPair = (Point & 0xFC00) == 0xD800 && Take("\\u") && ReadHex(Low) && (Low & 0xFC00) == 0xDC00;
		Rest = bIsPair ? Rest : AfterFirst;
		Point = bIsPair ? 0x10000 + ((Point & 0x3FF) << 10) + (Low & 0x3FF) : Point;
		AppendUtf8(Out, Point >= 0xD800 && Point <= 0xDFFF ? 0xFFFD : Point);
		return true;
	}

	bool ReadHex(unsigned& Out)
	{
		const std::string_view Digits = Rest.substr(0, 4);
		Rest.remove_prefix(Digits.size());
		return std::from_chars(Digits.data(), Digits.data() + Digits.size(), Out, 16).ptr - Digits.data() == 4;
	}

	static void AppendUtf8(FUtf8& Out, unsigned Point)
	{
		constexpr unsigned Leads[] = {0x00, 0xC0, 0xE0, 0xF0};
		int Following = Point < 0x80 ? 0 : Point < 0x800 ? 1 : Point < 0x10000 ? 2 : 3;
		Out += static_cast<char>(Leads[Following] | (Point >> (6 * Following)));
		while (Following-- > 0)
		{
			Out += static_cast<char>(0x80 | ((Point >> (6 * Following)) & 0x3F));
		}
	}

	std::string_view Rest;
};

/** Null unless it is JSON. */
inline FJson ParseJson(std::string_view Source) { return FJsonParser::Parse(Source).value_or(FJson()); }
}
