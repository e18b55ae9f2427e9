// Arithmetic on numbers and lists, and random draws.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <vector>

namespace Evenmatch
{
using FNumbers = std::vector<double>;

/** By its bits: under fast floating-point maths, std::isfinite may be compiled to `true`. */
inline bool IsFinite(double Value)
{
	constexpr std::uint64_t ExponentBits = 0x7FF0000000000000;
	std::uint64_t Bits;
	std::memcpy(&Bits, &Value, sizeof Bits);
	return (Bits & ExponentBits) != ExponentBits;
}

// Windows has macros named min and max.
inline double Min(double A, double B) { return B < A ? B : A; }
inline double Max(double A, double B) { return B > A ? B : A; }
inline double Clip(double Value, double Low = 0, double High = 1) { return Min(Max(Value, Low), High); }
inline double Square(double Value) { return Value * Value; }

template <typename ListType>
double CountOf(const ListType& List) { return static_cast<double>(List.size()); }

inline double Sum(const FNumbers& Values) { return std::accumulate(Values.begin(), Values.end(), 0.0); }

template <typename ListType, typename FunctionType>
auto Mapped(const ListType& List, FunctionType Function)
{
	std::vector<std::decay_t<std::invoke_result_t<FunctionType, typename ListType::const_reference>>> Made;
	Made.reserve(List.size());
	std::transform(List.begin(), List.end(), std::back_inserter(Made), [&](const auto& Item) { return std::invoke(Function, Item); });
	return Made;
}

template <typename ListType, typename TestType>
ListType Filtered(const ListType& List, TestType Test)
{
	ListType Found;
	std::copy_if(List.begin(), List.end(), std::back_inserter(Found), [&](const auto& Item) { return std::invoke(Test, Item); });
	return Found;
}

template <typename ListType, typename TestType>
auto FirstOf(ListType& List, TestType Test) { return std::find_if(List.begin(), List.end(), Test); }

template <typename ListType, typename TestType>
bool AnyOf(const ListType& List, TestType Test) { return FirstOf(List, Test) != List.end(); }

template <typename ListType>
void KeepLast(ListType& List, std::size_t Count)
{
	List.erase(List.begin(), List.end() - static_cast<std::ptrdiff_t>(Count < List.size() ? Count : List.size()));
}

/** The first item with the least cost. The list must not be empty. */
template <typename ListType, typename CostType>
auto& Least(ListType& List, CostType Cost)
{
	return *std::min_element(List.begin(), List.end(), [&](const auto& A, const auto& B) { return Cost(A) < Cost(B); });
}

/** For turns that come round again. The list must not be empty. */
template <typename ItemType>
ItemType InTurn(const std::vector<ItemType>& List, double Turn)
{
	return List[static_cast<std::size_t>(std::fmod(std::abs(Turn), CountOf(List)))];
}

/** Park and Miller's generator. A seed of 0 gives other draws each time. */
class FChance
{
public:
	/** It passes over three draws, or small seeds would all begin with small ones. */
	explicit FChance(std::int64_t Seed = 0) : State(std::abs((Seed ? Seed : std::random_device()()) % (Modulus - 1)) + 1) { Normal(); }

	double Uniform(double Low = 0, double High = 1)
	{
		State = State * 48271 % Modulus;
		return Low + (High - Low) * (static_cast<double>(State) / Modulus);
	}

	double Normal()
	{
		const double First = Uniform(), Second = Uniform();
		return 2 * (First + Second + Uniform() - 1.5);
	}

	std::size_t Pick(const FNumbers& Weights)
	{
		double Left = Uniform() * Sum(Weights);
		const auto Found = FirstOf(Weights, [&](double Weight) { return (Left -= Weight) < 0; });
		return static_cast<std::size_t>(Found - Weights.begin()) % Weights.size();
	}

private:
	static constexpr std::int64_t Modulus = 2147483647;

	std::int64_t State;
};
}
