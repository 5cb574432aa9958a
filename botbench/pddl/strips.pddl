; Fetch the flag and bring it home alive. Health is one of the levels h1, h2, ...
(define (domain detours-strips)
  (:requirements :strips :typing $cost_requirement)
  (:types node edge medkit leg level amount)

  ; The medkits are named here because `grab` restores every one of them.
  (:constants
    out back - leg
    $medkits - medkit)

  (:predicates
    (at ?node - node ?leg - leg)             ; on the leg `back`, the bot has the flag
    (health ?level - level)
    (ready ?medkit - medkit)                 ; it is on top of its pile
    (flag-at ?node - node)
    (link ?edge - edge ?from ?to - node)
    (harmless ?edge - edge)
    (damage ?edge - edge ?amount - amount)
    (heal ?medkit - medkit ?amount - amount)
    ; Equal medkits at one node form a pile, which spares a planner the choice among them.
    (lies ?medkit ?beneath - medkit ?node - node)
    ; Arithmetic as tables. No row goes below 1, and sums stop at the maximum.
    (minus ?old - level ?amount - amount ?new - level)
    (plus ?old - level ?amount - amount ?new - level))

  $cost_functions

  (:action move
    :parameters (?edge - edge ?from ?to - node ?leg - leg
                 ?old - level ?amount - amount ?new - level)
    :precondition (and (at ?from ?leg) (link ?edge ?from ?to) (damage ?edge ?amount)
                       (health ?old) (minus ?old ?amount ?new))
    :effect (and (not (at ?from ?leg)) (at ?to ?leg)
                 (not (health ?old)) (health ?new)
                 $cost_effect))

  ; A move without damage. As a `move` it would delete and add one atom, which misleads planners.
  (:action walk
    :parameters (?edge - edge ?from ?to - node ?leg - leg)
    :precondition (and (at ?from ?leg) (link ?edge ?from ?to) (harmless ?edge))
    :effect (and (not (at ?from ?leg)) (at ?to ?leg)
                 $cost_effect))

  (:action take
    :parameters (?medkit ?beneath - medkit ?node - node ?leg - leg
                 ?old - level ?amount - amount ?new - level)
    :precondition (and (at ?node ?leg) (ready ?medkit) (lies ?medkit ?beneath ?node)
                       (heal ?medkit ?amount) (health ?old) (plus ?old ?amount ?new))
    :effect (and (not (ready ?medkit)) (ready ?beneath)
                 (not (health ?old)) (health ?new)))

  ; Grabbing the flag starts the way back and makes every pile whole again.
  (:action grab
    :parameters (?node - node)
    :precondition (and (at ?node out) (flag-at ?node))
    :effect (and (not (at ?node out)) (at ?node back)
                 $restock)))
